"""An agent's page, with its lights and tracked records."""
