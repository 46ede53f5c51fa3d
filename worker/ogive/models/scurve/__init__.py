"""Sums of the two-parameter S-curves of Vijay Prakash S (arXiv:2504.19488)."""
