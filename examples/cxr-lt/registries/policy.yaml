include: [docs/, labels/, tables/, toy/]
