"""What Memlight keeps between runs."""
