"""The frozen app's entry point."""

from memlight.cli import main

raise SystemExit(main())
