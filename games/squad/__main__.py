from games.squad import SquadCommander

SquadCommander().main()
