from .game import LakeLight

LakeLight().main()
