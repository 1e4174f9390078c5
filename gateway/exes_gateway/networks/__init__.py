"""What is stored, and the answers that need no job: searches and teams."""
