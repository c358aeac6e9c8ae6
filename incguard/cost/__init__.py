"""What each unit reads, in bytes. No rule may use it, since it depends on the machine."""
