title: A first run of @NAME@ on made-up strata
designs:
  '@NAME@': {design: '@NAME@', options: {each: 20}, strata: strata.csv}
