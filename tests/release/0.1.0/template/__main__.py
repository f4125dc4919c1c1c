from game import Gems

Gems().main()
