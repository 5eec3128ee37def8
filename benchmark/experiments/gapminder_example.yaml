title: "Your own data, by example: life expectancy in 142 countries"
caption: The data are Gapminder.org's (CC BY 3.0), as excerpted by Jennifer Bryan.
table: {file: "", group: country, x: year, y: lifeExp}
