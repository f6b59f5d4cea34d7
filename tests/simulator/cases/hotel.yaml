# Model-labelled conversation for tools that are not bundled.
tools:
  extend_stay: [Extend a hotel stay by some nights., {nights int: }]
  request_towels: [Send towels to a room., {room: Room number}]
  pool_hours: [Get the opening hours of the pool.]
  wake_up_call: [Schedule a wake-up call., {time: }]
  luggage_status: [Track a piece of luggage., {tag: Luggage tag}]
  get_tide: [Get the tide times for a beach., {beach: }]
  set_blinds: [Open or close the blinds., {state open|closed: }]
  currency_rate: [Get the exchange rate of a currency., {currency: }]
  check_bill: [查询房间的账单, {room_id: 房间号}]
  book_spa: [预约水疗, {time: 预约时间}]
  scenic_crowd: [查询景区的客流量, {spot: 景区名称}]
  laundry: [送洗衣物, {pieces int: 件数}]
  local_food: [推荐城市的特色小吃, {city: 城市}]
  set_humidifier: [调节加湿器的档位, {level 低|中|高: }]
questions:
  Extend my stay by 2 nights: extend_stay(nights=2)
  I'd like to extend my stay for three more nights: extend_stay(nights=3)
  We stayed 4 nights last time:
  Please send some towels to room 512: request_towels(room="512")
  Room 512 doesn't need towels:
  These towels feel rough:
  What are the pool's opening hours?: pool_hours()
  When does the pool open?: pool_hours()
  Kids love the pool:
  Schedule a wake-up call for 6:15 am: wake_up_call(time="06:15")
  Your wake-up call at 6 am never came:
  Where is my luggage, tag LX2231?: luggage_status(tag="LX2231")
  Track luggage BA9920: luggage_status(tag="BA9920")
  Heavy luggage hurts my back:
  When is high tide at Bondi?: get_tide(beach="Bondi")
  What causes tides?:
  Open the blinds, please: set_blinds(state="open")
  Are the blinds open?:
  What's the exchange rate for the euro?: currency_rate(currency="EUR")
  Tide times for Bondi? >> And Manly?: get_tide(beach="Manly")
  Track my luggage >> LX77: luggage_status(tag="LX77")
  Track my luggage >> I lost the tag:
  查一下 1208 房间的账单: check_bill(room_id="1208")
  账单我已经付了:
  帮我预约下午三点的水疗: book_spa(time="15:00")
  下午三点的水疗不用预约了:
  水疗真舒服:
  西湖现在客流量大吗？: scenic_crowd(spot="西湖")
  查查张家界的客流量: scenic_crowd(spot="张家界")
  假期景区人山人海:
  送洗 4 件衣物: laundry(pieces=4)
  成都有什么特色小吃？: local_food(city="成都")
  推荐一下柳州的小吃: local_food(city="柳州")
  小吃吃多了不好:
  把加湿器调到高档: set_humidifier(level="高")
  加湿器有点吵:
  西湖的客流量 >> 灵隐寺呢？: scenic_crowd(spot="灵隐寺")
  查账单 >> 1208: check_bill(room_id="1208")
