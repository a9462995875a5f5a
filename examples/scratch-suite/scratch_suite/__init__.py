"""Each job gets a scratch folder of its own. The fake's container imports this file too."""
