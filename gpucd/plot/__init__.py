"""Pictures, as matplotlib figures. Matplotlib is imported when one is made, and pyplot never."""
