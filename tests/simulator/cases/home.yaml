# Model-labelled questions for tools that are not bundled.
tools:
  lock_door: [Lock a door of the house., {door front|back|garage: }]
  set_volume: [Set the speaker volume., {level int: From 0 to 100}]
  get_recipe: [Get a recipe for a dish., {dish: Name of the dish, servings int~: }]
  movie_rating: [Look up a film's rating., {title: Film title}]
  transfer_money: [Transfer money to someone., {recipient: Who gets the money, amount num: }]
  book_hotel: [Book a hotel room., {city: , check_in: "Check-in date, YYYY-MM-DD", nights int: , breakfast bool~: Whether to include breakfast}]
  convert_units: [Convert a length or weight between units., {value num: , from_unit: , to_unit: }]
  roll_dice: [Roll dice., {count int~: Number of dice, sides int~: Sides on each die}]
  crypto_price: [Current price of a cryptocurrency., {symbol: "Coin, e.g. BTC or Bitcoin"}]
  get_population: [Population of a country., {country: }]
  send_sms: [Send a text message to a contact., {contact: Contact name, message: }]
  shorten_url: [Shorten a link., {url: }]
  sunrise: [Sunrise and sunset times for a place., {location: , date~: }]
  call_taxi: [叫一辆出租车, {pickup: 上车地点, destination: 目的地}]
  borrow_book: [在图书馆借阅图书, {title: 书名}]
  student_score: [查询学生某一科目的考试成绩, {student: 学生姓名, subject 语文|数学|英语: 科目}]
  water_plants: [给植物浇水, {plant: 植物名称, ml int~: 水量（毫升）}]
  postcode: [查询地区的邮政编码, {area: 地区名称}]
  traffic: [查询道路的实时路况，是否拥堵, {road: 道路名称}]
  calories: [查询食物的热量, {food: 食物名称}]
  register: [预约医院门诊挂号, {department: 科室, date: 就诊日期}]
  curtain: [控制窗帘, {action open|close: 打开或关闭}]
  refund: [为订单申请退款, {order_no: 订单号, reason~: 退款原因}]
questions:
  Lock the back door: lock_door(door="back")
  Can you lock the front and garage doors?: lock_door(door="front"), lock_door(door="garage")
  Turn the volume up to 70: set_volume(level=70)
  Set volume to twenty: set_volume(level=20)
  Give me a recipe for banana bread: get_recipe(dish="banana bread")
  How do I cook risotto for 4 people?: get_recipe(dish="risotto", servings=4)
  What's the rating of Inception?: movie_rating(title="Inception")
  How is the movie The Dark Knight rated?: movie_rating(title="The Dark Knight")
  Ratings for Alien and Blade Runner: movie_rating(title="Alien"), movie_rating(title="Blade Runner")
  Transfer $250 to Priya: transfer_money(recipient="Priya", amount=250)
  Send Marco 40 dollars: transfer_money(recipient="Marco", amount=40)
  Book a hotel in Lisbon for 3 nights from 2031-06-10: book_hotel(city="Lisbon", check_in="2031-06-10", nights=3)
  I need a hotel in Oslo tomorrow for two nights with breakfast: book_hotel(city="Oslo", check_in=TOMORROW, nights=2, breakfast=True)
  Convert 5 miles to kilometers: convert_units(value=5, from_unit="miles", to_unit="kilometers")
  Convert 12.5 kg into pounds: convert_units(value=12.5, from_unit="kg", to_unit="pounds")
  Roll 3 dice: roll_dice(count=3)
  Roll 2 dice with 20 sides: roll_dice(count=2, sides=20)
  What's the price of Ethereum?: crypto_price(symbol="Ethereum")
  How much is Bitcoin worth right now?: crypto_price(symbol="Bitcoin")
  What is the population of South Korea?: get_population(country="South Korea")
  How many people live in Peru?: get_population(country="Peru")
  Text Dana saying dinner is at 7: send_sms(contact="Dana", message="dinner is at 7")
  Send a message to Lee "on my way": send_sms(contact="Lee", message="on my way")
  Shorten https://example.com/a/b?c=1: shorten_url(url="https://example.com/a/b?c=1")
  When is sunset in Cairo tomorrow?: sunrise(location="Cairo", date=TOMORROW)
  Sunrise in Lima and the population of Chile: sunrise(location="Lima"), get_population(country="Chile")
  Who wrote Hamlet?:
  What's your favourite colour?:
  Explain how rainbows work:
  Good morning:
  How tall is Mount Everest?:
  帮我叫辆车，从国贸到首都机场: call_taxi(pickup="国贸", destination="首都机场")
  从西湖打出租车去萧山机场: call_taxi(pickup="西湖", destination="萧山机场")
  我想借《三体》: borrow_book(title="三体")
  在图书馆借一本红楼梦: borrow_book(title="红楼梦")
  查一下王小明的数学成绩: student_score(student="王小明", subject="数学")
  李华英语考了多少分？: student_score(student="李华", subject="英语")
  张伟的语文和数学成绩: student_score(student="张伟", subject="语文"), student_score(student="张伟", subject="数学")
  给绿萝浇水: water_plants(plant="绿萝")
  给月季浇200毫升水: water_plants(plant="月季", ml=200)
  海淀区的邮政编码是多少？: postcode(area="海淀区")
  苏州的邮编: postcode(area="苏州")
  长安街现在堵不堵？: traffic(road="长安街")
  看一下中山路的路况: traffic(road="中山路")
  米饭的热量是多少: calories(food="米饭")
  苹果和香蕉哪个热量高？: calories(food="苹果"), calories(food="香蕉")
  帮我挂明天皮肤科的号: register(department="皮肤科", date=TOMORROW)
  预约2031年4月8日的眼科门诊: register(department="眼科", date="2031-04-08")
  把窗帘关上: curtain(action="close")
  拉开窗帘: curtain(action="open")
  订单 20310455 我要退款: refund(order_no="20310455")
  申请退款，订单号 TB7781: refund(order_no="TB7781")
  宫保鸡丁的做法: get_recipe(dish="宫保鸡丁")
  电影《流浪地球》评分多少: movie_rating(title="流浪地球")
  在厦门订酒店，明天入住，住三晚: book_hotel(city="厦门", check_in=TOMORROW, nights=3)
  把音量调到30: set_volume(level=30)
  地球到月亮有多远？:
  谢谢你:
  帮我想一个猫的名字:
  人为什么要睡觉？:
  什么是量子力学？:
