"""How firm is the boundary?"""
