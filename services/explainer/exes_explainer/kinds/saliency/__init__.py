"""How much did each feature matter?"""
