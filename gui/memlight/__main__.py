from memlight.cli import main

raise SystemExit(main())
