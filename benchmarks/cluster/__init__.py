"""The cluster under faults and load, as local processes on loopback."""
