from tests.app.sample import Sample

Sample().main()
