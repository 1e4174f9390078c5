"""The ExES client: requests, results and errors, and the HTTP clients that carry them."""
