parameters:
  as_of: {type: date, default: 2027-01-01}
  shop: {default: Example Books}
tables:
  stores: {file: stores.csv}
  books: {file: books.csv}
  stock:
    file: stock.csv
    columns:
      price: {type: decimal, header: Unit Price}
      until: {type: date}
    where: [until >= $as_of]
joins:
  - stores.region = stock.region
  - stock.isbn = books.isbn
outputs:
  catalogue:
    bucket: [stores.id]
    file: "catalogue-{stores.id}.json"
    document:
      shop: $shop
      store: stores.name
      authors:
        - name: books.author
          books:
            - $per: [books.isbn]
              title: books.title
              prices: [stock.price]
