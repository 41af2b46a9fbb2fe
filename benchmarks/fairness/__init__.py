"""Whether the stated false match rate holds within each group, and under each shared trait."""
