version: 1
brands: {tarnby: [塔恩比]}
