include: [docs/, private/, schema/, toy/]
