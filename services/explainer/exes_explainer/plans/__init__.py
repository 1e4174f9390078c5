"""The changes to a person's own record that flip a decision with the least effort."""
