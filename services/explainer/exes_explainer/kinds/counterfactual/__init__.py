"""What is the smallest change that would flip the decision?"""
