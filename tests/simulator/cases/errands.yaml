# Model-labelled questions for tools that are not bundled.
tools:
  get_exchange_rate: [Get the exchange rate between two currencies., {base: Base currency, quote: Quote currency}]
  create_event: [Create a calendar event., {title: , date: , time~: }]
  get_directions: [Driving directions between two places., {start: Starting point, end: Destination}]
  check_stock: [Check how many units of a product are in the warehouse., {sku: }]
  delete_file: [Delete a file., {filename: }]
  count_words: [Count the words in a text., {text: }]
  square_root: [Return the square root of a number., {x num: }]
  get_holidays: [List the public holidays of a country., {country: , year int~: }]
  play_podcast: [Play a podcast., {show: Name of the show}]
  feed_pet: [Dispense food for a pet., {pet cat|dog: , grams int~: }]
  earthquakes: [Recent earthquakes in a region., {region: , min_magnitude num~: }]
  get_quote: [Return an inspirational quote.]
  snow_report: [Snow depth at a ski resort., {resort: }]
  violation: [查询车辆的违章记录, {plate: 车牌号}]
  takeout: [点外卖, {dish: 菜名, portions int~: 份数}]
  timetable: [查询某个班级的课程表, {class_name: 班级}]
  house_price: [查询城市的平均房价, {city: 城市}]
  brightness: [设置屏幕亮度, {percent int: 亮度百分比}]
  synonyms: [查找一个词的近义词, {word: 词语}]
  museum_hours: [查询博物馆的开放时间, {museum: 博物馆名称}]
  fund_value: [查询基金的最新净值, {code: 基金代码}]
  loan: [计算贷款的月供, {principal num: 贷款金额（元）, years int: 贷款年限}]
  washer: [启动洗衣机, {mode 标准|快洗|轻柔: 洗涤模式}]
questions:
  What's the exchange rate from GBP to JPY?: get_exchange_rate(base="GBP", quote="JPY")
  EUR to USD rate please: get_exchange_rate(base="EUR", quote="USD")
  Create an event called Team Lunch tomorrow at 1pm: create_event(title="Team Lunch", date=TOMORROW, time="13:00")
  Put "Dentist" on my calendar for 2031-09-09: create_event(title="Dentist", date="2031-09-09")
  Directions from Boston to Salem: get_directions(start="Boston", end="Salem")
  How do I drive to Napa from Oakland?: get_directions(start="Oakland", end="Napa")
  Is SKU-4471 in stock?: check_stock(sku="SKU-4471")
  How many units of AB12 are in the warehouse?: check_stock(sku="AB12")
  Delete report.pdf: delete_file(filename="report.pdf")
  Remove the files a.log and b.log: delete_file(filename="a.log"), delete_file(filename="b.log")
  Count the words in "to be or not to be": count_words(text="to be or not to be")
  What is the square root of 144?: square_root(x=144)
  Square roots of 9 and 16: square_root(x=9), square_root(x=16)
  List the public holidays in Japan for 2028: get_holidays(country="Japan", year=2028)
  What holidays does New Zealand have?: get_holidays(country="New Zealand")
  Play the Radiolab podcast: play_podcast(show="Radiolab")
  Feed the cat: feed_pet(pet="cat")
  Give the dog 200 grams of food: feed_pet(pet="dog", grams=200)
  Were there any earthquakes in Alaska?: earthquakes(region="Alaska")
  Show earthquakes above 5.5 near Sumatra: earthquakes(region="Sumatra", min_magnitude=5.5)
  Give me an inspirational quote: get_quote()
  How deep is the snow at Zermatt?: snow_report(resort="Zermatt")
  Snow report for Aspen, Vail and Telluride: snow_report(resort="Aspen"), snow_report(resort="Vail"), snow_report(resort="Telluride")
  Feed the dog and give me a quote: feed_pet(pet="dog"), get_quote()
  What's the tallest building in the world?:
  Can you teach me some Italian?:
  Why do cats purr?:
  When did the Roman Empire fall?:
  Nice to meet you:
  What should I wear to a wedding?:
  查一下京A12345有没有违章: violation(plate="京A12345")
  帮我点一份黄焖鸡外卖: takeout(dish="黄焖鸡", portions=1)
  外卖点两份酸菜鱼: takeout(dish="酸菜鱼", portions=2)
  高一3班的课程表: timetable(class_name="高一3班")
  合肥的房价是多少？: house_price(city="合肥")
  无锡和常州的房价哪个高: house_price(city="无锡"), house_price(city="常州")
  我想了解一下珠海的平均房价: house_price(city="珠海")
  屏幕亮度调到80: brightness(percent=80)
  把亮度设置为50%: brightness(percent=50)
  “高兴”的近义词有哪些？: synonyms(word="高兴")
  美丽的近义词: synonyms(word="美丽")
  故宫的开放时间是几点？: museum_hours(museum="故宫")
  基金 110022 的净值: fund_value(code="110022")
  查询 005827 和 161725 的最新净值: fund_value(code="005827"), fund_value(code="161725")
  贷款100万，30年，月供多少？: loan(principal=1000000, years=30)
  算一下20年期50万贷款的月供: loan(principal=500000, years=20)
  启动洗衣机，用快洗模式: washer(mode="快洗")
  洗衣机开轻柔模式: washer(mode="轻柔")
  美元兑日元的汇率: get_exchange_rate(base="USD", quote="JPY")
  从天津到保定的路线: get_directions(start="天津", end="保定")
  删除文件 old.zip: delete_file(filename="old.zip")
  法国有哪些节假日？: get_holidays(country="法国")
  南昌房价怎么样: house_price(city="南昌")
  查下太原的房价，再看看基金 000001 的净值: house_price(city="太原")
  中国最长的河是哪条？:
  你今天过得怎么样？:
  怎么才能睡得更好？:
  写一段自我介绍:
  恐龙为什么灭绝了？:
  再见:
