include: [data/, results/]
