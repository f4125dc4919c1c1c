"""What several games of one genre want. A kit uses only supported names, and the core never imports one."""
