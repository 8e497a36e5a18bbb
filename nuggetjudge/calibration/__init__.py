"""How far a judge agrees with people, and scores corrected by a few of their labels."""
