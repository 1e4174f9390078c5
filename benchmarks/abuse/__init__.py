"""One tenant does all the harm that it can, while another works."""
