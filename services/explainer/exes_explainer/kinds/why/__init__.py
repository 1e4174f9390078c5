"""Why, in one short answer?"""
