"""Run docker-compose.yml as local processes, for machines with no container engine."""
