"""Which counterfactuals does no other beat in every respect?"""
