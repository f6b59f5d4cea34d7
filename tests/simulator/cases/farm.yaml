# Model-labelled conversation for tools that are not bundled.
tools:
  soil_moisture: [Read the soil moisture of a field., {field: Field name}]
  open_gate: [Open a gate., {gate north|south|east: }]
  order_feed: [Order bags of animal feed., {bags int: Number of bags}]
  book_vet: [Book a visit from the vet., {date: }]
  ferry_times: [List the ferries between two ports., {origin: , destination: }]
  get_lyrics: [Get the lyrics of a song., {title: Song title}]
  block_card: [Block a bank card., {card_number: }]
  battery_level: [Report the battery level of the tractor.]
  deploy: [Deploy a version to an environment., {version: , environment staging|production: }]
  add_task: [Add a task to the to-do list., {text: }]
  humidity: [查询城市的空气湿度, {city: 城市}]
  pay_fine: [缴纳交通罚款, {ticket_id: 罚单编号}]
  book_table: [预订餐厅座位, {people int: 用餐人数, time: 到店时间}]
  author_of: [查询一本书的作者, {title: 书名}]
  heater: [设置热水器的水温, {degrees int: 水温}]
  step_count: [查询今天走的步数]
  fruit_price: [查询水果的批发价格, {fruit: 水果名称}]
questions:
  What's the soil moisture in Long Meadow?: soil_moisture(field="Long Meadow")
  How does soil moisture affect wheat?:
  Good soil takes years:
  Open the north gate: open_gate(gate="north")
  Would you mind opening the south gate?: open_gate(gate="south")
  Who left the north gate open?:
  The east gate squeaks:
  Keep the south gate shut:
  Close the north gate:
  Order 12 bags of feed: order_feed(bags=12)
  We need another 5 bags of feed, can you order them?: order_feed(bags=5)
  Dad ordered 12 bags of feed on Monday:
  Did you order 12 bags of feed?:
  Book the vet for tomorrow: book_vet(date=TOMORROW)
  The vet comes tomorrow:
  Cancel the vet for tomorrow:
  When are the ferries from Oban to Mull?: ferry_times(origin="Oban", destination="Mull")
  Ferries make me seasick:
  Find the lyrics to Yellow Submarine: get_lyrics(title="Yellow Submarine")
  Lyrics of "Let It Be": get_lyrics(title="Let It Be")
  How do I write better lyrics?:
  Block card 4471 immediately: block_card(card_number="4471")
  What happens if I block card 4471?:
  My card 4471 was stolen, please block it: block_card(card_number="4471")
  What's the battery level?: battery_level()
  How much battery does the tractor have left?: battery_level()
  Who makes the best tractor?:
  How are batteries recycled?:
  Deploy 2.4.1 to staging: deploy(version="2.4.1", environment="staging")
  We deployed 2.4.1 to production last night:
  Hold off on deploying 2.4.1 to production:
  Add a task to mend the fence: add_task(text="mend the fence")
  What an impossible task:
  Open the north gate >> And the east one: open_gate(gate="east")
  Block my card >> 9920: block_card(card_number="9920")
  Block my card >> Let me find it first:
  海口的湿度是多少: humidity(city="海口")
  查一下桂林和南宁的空气湿度: humidity(city="桂林"), humidity(city="南宁")
  湿度太高怎么办？:
  南方湿度大:
  帮我缴一下罚单 F20391 的罚款: pay_fine(ticket_id="F20391")
  罚单 F20391 的罚款我已经交过了:
  罚单 F20391 暂时不缴:
  订晚上七点 4 个人的座位: book_table(people=4, time="19:00")
  取消晚上七点 4 个人的座位:
  那家餐厅座位特别少:
  《围城》的作者是谁: author_of(title="围城")
  西游记的作者是谁？: author_of(title="西游记")
  怎样才能成为作者？:
  把热水器调到 45 度: heater(degrees=45)
  热水器最高只有 60 度:
  热水器 45 度费电吗？:
  我今天走了多少步数？: step_count()
  看看步数: step_count()
  步数越多越健康吗？:
  芒果的批发价格是多少: fruit_price(fruit="芒果")
  多吃水果有什么好处？:
  海口的湿度是多少 >> 三亚呢: humidity(city="三亚")
  海口的湿度是多少 >> 难怪这么闷:
  帮我缴罚款 >> F7781: pay_fine(ticket_id="F7781")
