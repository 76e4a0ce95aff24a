"""What runs where the agent lives. It knows neither Qt nor the keyring."""
