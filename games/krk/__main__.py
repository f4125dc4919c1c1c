from games.krk import KillOrBeKilled

KillOrBeKilled().main()
