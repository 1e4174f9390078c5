"""Which records are probably missing, and cost someone a place?"""
