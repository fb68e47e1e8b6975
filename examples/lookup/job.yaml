# The bookshop's titles by genre, which a service knows. Start service.py first.
parameters:
  service: {default: "http://127.0.0.1:8750/genres"}
tables:
  books:
    file: ../bookshop/books.csv
    lookups:
      - {url: $service, key: isbn, adds: [genre], batch: 2}
outputs:
  genres:
    bucket: []
    file: genres.json
    document:
      - genre: books.genre
        titles: [books.title]
