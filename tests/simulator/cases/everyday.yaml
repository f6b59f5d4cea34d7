# Model-labelled questions for tools that are not bundled.
tools:
  cancel_order: [Cancel a customer's order., {order_id: The order number}]
  set_fan: [Set the speed of the fan., {speed low|medium|high: }]
  reserve_seats: [Reserve seats for a show., {seats int: How many, date: The day}]
  uv_index: [查询某个城市的紫外线指数, {city: 城市}]
  tides: [查询港口的潮汐, {port: 港口名称}]
  play: [播放一首歌曲, {song: 歌名}]
  convert_currency: [Convert money between currencies., {amount num: , from_currency: , to_currency: }]
  translate: [Translate text into another language., {text: , target_language: }]
  send_email: [Send an email., {to: Recipient address, body: }]
  set_alarm: [设置闹钟, {time: 响铃时间}]
  switch_light: [Turn a light on or off. 开灯或关灯。, {room: , on bool: }]
  add_groceries: [Add items to the shopping list., {items list: }]
questions:
  Cancel order A20931: cancel_order(order_id="A20931")
  Cancel orders A1 and B2: cancel_order(order_id="A1"), cancel_order(order_id="B2")
  取消订单 88213: cancel_order(order_id="88213")
  Turn the fan to high: set_fan(speed="high")
  Reserve 3 seats on 2027-05-01: reserve_seats(seats=3, date="2027-05-01")
  昆明的紫外线强不强？: uv_index(city="昆明")
  查一下大连和青岛的潮汐: tides(port="大连"), tides(port="青岛")
  三亚的潮汐: tides(port="三亚")
  播放《茉莉花》: play(song="茉莉花")
  Convert 100 USD to EUR: convert_currency(amount=100, from_currency="USD", to_currency="EUR")
  两百美元能换成多少人民币: convert_currency(amount=200, from_currency="USD", to_currency="CNY")
  Translate good morning into French: translate(text="good morning", target_language="French")
  把“早上好”翻译成法语: translate(text="早上好", target_language="法语")
  Email ann@example.com saying I am late, sorry: send_email(to="ann@example.com", body="I am late, sorry")
  定一个早上七点半的闹钟: set_alarm(time="07:30")
  Turn off the kitchen light: switch_light(room="kitchen", on=False)
  打开卧室的灯: switch_light(room="卧室", on=True)
  Add milk, eggs and bread to my shopping list: add_groceries(items=["milk", "eggs", "bread"])
  Why is the sea salty?:
  为什么会有潮汐？:
