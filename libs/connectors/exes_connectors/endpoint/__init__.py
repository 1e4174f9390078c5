"""An HTTP endpoint as a system."""
