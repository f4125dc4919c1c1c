collect_ignore_glob = ["[0-9]*"]  # the releases' own programs, which the tests here run
