"""Wire the gateway, the services and the workers, embedded or as a cluster."""
