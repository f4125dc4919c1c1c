from games.crawl import Crawl

Crawl().main()
