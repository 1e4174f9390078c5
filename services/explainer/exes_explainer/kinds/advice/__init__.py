"""What can I do to be picked?"""
