from games.spacecombat import SpaceCombat

SpaceCombat().main()
