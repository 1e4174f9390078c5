"""What the gateway and every service share as HTTP servers."""
