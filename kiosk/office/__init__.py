"""The office's server, and its PostgreSQL. They need the extra `lottery-kiosk[office]`."""
