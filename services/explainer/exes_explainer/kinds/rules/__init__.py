"""Which rules does the decision follow?"""
