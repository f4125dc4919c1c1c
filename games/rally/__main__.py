from games.rally import Rally

Rally().main()
