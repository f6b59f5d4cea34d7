# Model-labelled questions for tools that are not bundled.
tools:
  flight_status: [Check whether a flight is on time., {flight_number: "e.g. BA117"}]
  rent_car: [Rent a car., {city: Pick-up city, days int: Rental length, size compact|sedan|suv~: }]
  get_invoice: [Fetch an invoice., {invoice_id: }]
  reset_password: [Reset a user's password., {username: }]
  list_pull_requests: [List the pull requests of a repository., {repo: Repository name, state open|closed~: }]
  ping_host: [Ping a host to see if it is reachable., {host: Host name or IP address}]
  wikipedia: [Search Wikipedia for an article., {query: }]
  team_score: [Latest match score for a sports team., {team: Team name}]
  add_note: [Save a note., {text: }]
  calculate_tip: [Work out the tip on a bill., {bill num: Bill amount, percent num~: Tip percentage}]
  pollen: [Pollen levels for a town., {town: }]
  generate_password: [Generate a random password., {length int: , symbols bool~: Include symbols}]
  set_thermostat: [Set the thermostat., {degrees num: Target temperature}]
  subscribe: [Subscribe an address to the newsletter., {email: }]
  water_bill: [查询某户的水费账单, {account: 户号}]
  scenic_ticket: [购买景点门票, {spot: 景点名称, count int: 张数}]
  bus_arrival: [查询公交车还有多久到站, {line: 线路号}]
  drug_info: [查询药品的用法用量和副作用, {drug: 药品名}]
  poem: [查找某位诗人的诗词, {poet: 诗人}]
  clean_room: [让扫地机器人打扫房间, {room: 房间}]
  gold_price: [查询今日黄金价格]
  altitude: [查询山峰或城市的海拔, {place: 地名}]
  expense: [记一笔账, {category 餐饮|交通|购物: 类别, amount num: 金额}]
  weibo_hot: [获取微博热搜榜, {top int~: 返回条数}]
questions:
  Is flight LH400 on time?: flight_status(flight_number="LH400")
  Status of flights UA12 and DL88: flight_status(flight_number="UA12"), flight_status(flight_number="DL88")
  Rent an SUV in Denver for 5 days: rent_car(city="Denver", days=5, size="suv")
  I'd like to rent a car in Porto for three days: rent_car(city="Porto", days=3)
  Show me invoice INV-2041: get_invoice(invoice_id="INV-2041")
  Get invoices 301 and 302: get_invoice(invoice_id="301"), get_invoice(invoice_id="302")
  Reset the password for jsmith: reset_password(username="jsmith")
  Reset Carla's password: reset_password(username="Carla")
  List the open pull requests in acme/widgets: list_pull_requests(repo="acme/widgets", state="open")
  Show closed pull requests for flask: list_pull_requests(repo="flask", state="closed")
  Ping example.org: ping_host(host="example.org")
  Is 10.0.0.12 reachable?: ping_host(host="10.0.0.12")
  Search Wikipedia for black holes: wikipedia(query="black holes")
  Look up Marie Curie on Wikipedia: wikipedia(query="Marie Curie")
  What was the Real Madrid score?: team_score(team="Real Madrid")
  Latest scores for Arsenal and Chelsea: team_score(team="Arsenal"), team_score(team="Chelsea")
  "Save a note: call the dentist on Monday": add_note(text="call the dentist on Monday")
  What's a 15 percent tip on an 80 dollar bill?: calculate_tip(bill=80, percent=15)
  Calculate the tip for $42.50: calculate_tip(bill=42.5)
  How bad is the pollen in Leeds today?: pollen(town="Leeds")
  pollen count for bath: pollen(town="bath")
  Generate a 16 character password with symbols: generate_password(length=16, symbols=True)
  Make a random password of length 12 without symbols: generate_password(length=12, symbols=False)
  Set the thermostat to 21.5 degrees: set_thermostat(degrees=21.5)
  Subscribe kim@example.net to the newsletter: subscribe(email="kim@example.net")
  What is the speed of light?:
  Recommend a good novel:
  Who are you?:
  How does a jet engine work?:
  I had a great weekend:
  查一下户号 660132 的水费: water_bill(account="660132")
  买两张故宫的门票: scenic_ticket(spot="故宫", count=2)
  我要订3张黄山门票: scenic_ticket(spot="黄山", count=3)
  52路公交还有多久到？: bus_arrival(line="52")
  布洛芬有什么副作用？: drug_info(drug="布洛芬")
  阿莫西林的用法用量: drug_info(drug="阿莫西林")
  找几首杜甫的诗词: poem(poet="杜甫")
  苏轼写过哪些诗词？: poem(poet="苏轼")
  打扫一下客厅: clean_room(room="客厅")
  让扫地机器人把厨房和书房打扫干净: clean_room(room="厨房"), clean_room(room="书房")
  今天黄金多少钱一克？: gold_price()
  现在金价多少: gold_price()
  拉萨的海拔是多少？: altitude(place="拉萨")
  泰山和华山海拔分别多高: altitude(place="泰山"), altitude(place="华山")
  记账：交通 35 元: expense(category="交通", amount=35)
  帮我记一笔餐饮支出58元: expense(category="餐饮", amount=58)
  看看微博热搜: weibo_hot()
  微博热搜前10条: weibo_hot(top=10)
  航班 CA1831 准点吗？: flight_status(flight_number="CA1831")
  生成一个20位的随机密码: generate_password(length=20)
  把温度设为24度: set_thermostat(degrees=24)
  查一下黄金价格和微博热搜: gold_price(), weibo_hot()
  西宁海拔高吗: altitude(place="西宁")
  感冒灵怎么吃，用量多少？: drug_info(drug="感冒灵")
  请帮我打扫卧室: clean_room(room="卧室")
  长城是什么时候修建的？:
  你会做什么？:
  推荐一部好看的小说:
  猫为什么喜欢纸箱？:
  早上好:
  1 加 1 等于几:
