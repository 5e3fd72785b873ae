"""From counts to PMI, and from PMI to singular vectors."""
