# Model-labelled questions for tools that are not bundled.
tools:
  book_room: [Book a meeting room., {room: "Room name, e.g. Orion", date: , attendees int~: Number of people}]
  create_ticket: [Open a support ticket., {title: Short summary, priority low|normal|urgent~: }]
  lookup_employee: [Find an employee's contact details., {name: Full name}]
  get_leave_balance: [How many vacation days an employee has left., {employee_id: }]
  restart_service: [Restart a service on the server., {service: Service name}]
  disk_usage: [Report free disk space.]
  read_file: [Read the contents of a file., {path: Path of the file}]
  track_parcel: [Track a parcel., {tracking_number: }]
  set_timer: [Start a countdown timer., {minutes int: }]
  define_word: [Look up the definition of a word in the dictionary., {word: }]
  calculate_bmi: [Calculate body mass index., {weight_kg num: , height_cm num: }]
  find_restaurants: [Find restaurants in a city., {city: , cuisine~: "Kind of food, such as Italian or Thai"}]
  air_quality: [查询城市的空气质量和 PM2.5, {city: 城市名}]
  train_tickets: [查询两地之间的火车票余票, {from_station: 出发站, to_station: 到达站, date: 乘车日期}]
  top_up: [给手机号充值话费, {phone: 手机号, amount int: 充值金额（元）}]
  set_ac: [调节空调温度, {temperature int: 目标温度, mode cool|heat~: cool 制冷，heat 制热}]
  horoscope: [查看星座今日运势, {sign: 星座名称}]
  sort_waste: [查询某样物品属于哪类垃圾, {item: 物品名称}]
  add_reminder: [添加一条提醒, {content: 提醒内容, time: 提醒时间}]
  order_coffee: [点一杯咖啡, {drink: 饮品名称, size small|medium|large~: 杯型, cups int~: 杯数}]
  idiom: [查询成语的意思和出处, {idiom: 成语}]
  fuel_price: [查询各省今日油价, {province: 省份}]
questions:
  Book the Orion room for tomorrow: book_room(room="Orion", date=TOMORROW)
  Reserve meeting room Vega on 2031-03-04 for 8 people: book_room(room="Vega", date="2031-03-04", attendees=8)
  Open an urgent ticket titled "VPN is down": create_ticket(title="VPN is down", priority="urgent")
  Create a support ticket about the broken printer: create_ticket(title="broken printer")
  Find the contact details of Maria Lopez: lookup_employee(name="Maria Lopez")
  Look up employees Tom Reed and Ann Wu: lookup_employee(name="Tom Reed"), lookup_employee(name="Ann Wu")
  How many vacation days does E1042 have left?: get_leave_balance(employee_id="E1042")
  Check the leave balance for employee 7731: get_leave_balance(employee_id="7731")
  Restart nginx: restart_service(service="nginx")
  Please restart the redis and postgres services: restart_service(service="redis"), restart_service(service="postgres")
  How much disk space is left?: disk_usage()
  Read /etc/hosts: read_file(path="/etc/hosts")
  What's in the file notes.txt?: read_file(path="notes.txt")
  Where is my package SF99812?: track_parcel(tracking_number="SF99812")
  Track 1Z999AA10123456784: track_parcel(tracking_number="1Z999AA10123456784")
  Set a timer for 15 minutes: set_timer(minutes=15)
  Start a ten minute countdown: set_timer(minutes=10)
  Define serendipity: define_word(word="serendipity")
  What does the word "laconic" mean?: define_word(word="laconic")
  I'm 180 cm and 75 kg, what's my BMI?: calculate_bmi(weight_kg=75, height_cm=180)
  Calculate the BMI for weight 62 and height 165: calculate_bmi(weight_kg=62, height_cm=165)
  Find Thai restaurants in Seattle: find_restaurants(city="Seattle", cuisine="Thai")
  Any good restaurants near San Diego?: find_restaurants(city="San Diego")
  Find Mexican restaurants in Austin: find_restaurants(city="Austin", cuisine="Mexican")
  Restart apache and check the disk usage: restart_service(service="apache"), disk_usage()
  How's the air quality in Delhi?: air_quality(city="Delhi")
  Who painted the Mona Lisa?:
  Thanks, that's all:
  How do volcanoes form?:
  Write a haiku about autumn:
  Is coffee bad for you?:
  西安今天空气质量怎么样？: air_quality(city="西安")
  石家庄的空气好不好: air_quality(city="石家庄")
  对比一下兰州和银川的空气质量: air_quality(city="兰州"), air_quality(city="银川")
  明天从南京到武汉还有火车票吗？: train_tickets(from_station="南京", to_station="武汉", date=TOMORROW)
  帮我查2031年2月3日长沙去贵阳的高铁: train_tickets(from_station="长沙", to_station="贵阳", date="2031-02-03")
  给13800138000充50元话费: top_up(phone="13800138000", amount=50)
  充值一百元，手机号是13912345678: top_up(phone="13912345678", amount=100)
  把空调调到26度: set_ac(temperature=26)
  空调开制热，二十八度: set_ac(temperature=28, mode="heat")
  天蝎座今天运势如何？: horoscope(sign="天蝎座")
  看看白羊座和双鱼座的运势: horoscope(sign="白羊座"), horoscope(sign="双鱼座")
  电池是什么垃圾？: sort_waste(item="电池")
  香蕉皮属于哪类垃圾: sort_waste(item="香蕉皮")
  下午三点提醒我取快递: add_reminder(content="取快递", time="15:00")
  提醒我晚上8点给妈妈打电话: add_reminder(content="给妈妈打电话", time="20:00")
  来一杯大杯拿铁咖啡: order_coffee(drink="拿铁", size="large", cups=1)
  帮我点两杯美式咖啡: order_coffee(drink="美式", cups=2)
  成语“画蛇添足”是什么意思？: idiom(idiom="画蛇添足")
  守株待兔的出处是什么: idiom(idiom="守株待兔")
  四川今天的油价是多少？: fuel_price(province="四川")
  广东油价: fuel_price(province="广东")
  查一下快递 YT5566778: track_parcel(tracking_number="YT5566778")
  重庆有什么好吃的餐厅？: find_restaurants(city="重庆")
  查下浙江的油价和宁波的空气质量: fuel_price(province="浙江"), air_quality(city="宁波")
  读取文件 config.yaml: read_file(path="config.yaml")
  李白是哪个朝代的？:
  给我讲个笑话:
  天空为什么是蓝色的？:
  你叫什么名字？:
  如何学好英语？:
  今天心情不太好:
