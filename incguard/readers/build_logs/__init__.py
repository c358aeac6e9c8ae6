"""What a compiler reported that each unit read: depfiles, and the logs of -H and /showIncludes."""
