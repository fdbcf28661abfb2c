"""What a collection holds, and every way of changing it."""
