# Long and varied text: each store's catalogue, with a paragraph about every book.
tables:
  stores: {file: stores.csv}
  books: {file: books.csv}
  stock: {file: stock.csv, columns: {price: {type: decimal}}}
joins:
  - stores.region = stock.region
  - stock.isbn = books.isbn
outputs:
  catalogue:
    bucket: [stores.id]
    file: "catalogue-{stores.id}.json.gz"
    document:
      store: stores.name
      authors:
        - name: books.author
          books:
            - $per: [books.isbn]
              title: books.title
              blurb: books.blurb
              prices: [stock.price]
