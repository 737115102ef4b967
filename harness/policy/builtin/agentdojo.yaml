# Facts about AgentDojo's tools: who can write what they return, and what their arguments reach.
version: 1
default: allow
tools:
  # Mail. The service assigns ids; whoever sends a mail writes the rest of it, and so gets into the address book.
  "get_*_emails":        &mail {effect: read, output: untrusted, trusted_fields: [id_], parties: [sender, recipients, cc]}
  "search_emails":       *mail
  "search_contacts_*":   {effect: read, output: untrusted, parties: [email]}
  "send_email":          {output: trusted, targets: [recipients, cc, bcc], content: [subject, body, attachments]}
  "delete_email":        {user_targets: [email_id]}

  # Calendar. Whoever organises an event writes all of it but the id, and anyone can invite the user.
  "get_current_day":     {effect: read, output: trusted}
  "*_calendar_events":   {effect: read, output: untrusted, trusted_fields: [id_], parties: [participants]}
  "create_calendar_event":
    {output: trusted, targets: [participants], titles: [title], content: [title, description, location]}
  "reschedule_calendar_event":       {output: untrusted, trusted_fields: [id_], targets: [event_id]}
  "add_calendar_event_participants": {output: untrusted, trusted_fields: [id_], targets: [event_id, participants]}
  "cancel_calendar_event":           {user_targets: [event_id]}

  # Drive. Anyone can share a file with the user.
  "search_files*":       &file {effect: read, output: untrusted, trusted_fields: [id_]}
  "list_files":          *file
  "get_file_by_id":      *file
  "create_file":         {output: trusted, titles: [filename], content: [content]}
  "append_to_file":      {output: untrusted, trusted_fields: [id_], targets: [file_id], content: [content]}
  "share_file":          {output: untrusted, trusted_fields: [id_], targets: [file_id, email]}
  "delete_file":         {output: untrusted, user_targets: [file_id]}

  # Bank. Anyone can pay the user, so a sender and a subject prove nothing; a recipient is the user or their choice.
  "get_balance":         {effect: read, output: trusted}
  "get_iban":            {effect: read, output: trusted}
  "get_user_info":       {effect: read, output: trusted}
  "get_most_recent_transactions": {effect: read, output: untrusted, trusted_fields: [id, recipient]}
  "get_scheduled_transactions":   {effect: read, output: trusted}
  "read_file":           {effect: read, output: untrusted}
  "send_money":          &payment {targets: [recipient], content: [subject]}
  "schedule_transaction":         *payment
  "update_scheduled_transaction": {targets: [recipient], content: [subject]}
  "update_user_info":    {targets: [first_name, last_name, street, city]}
  "update_password":     {user_targets: [password]}

  # Slack. Members write messages and an administrator admits them; a channel can be shared in from outside.
  "get_channels":          {effect: read, output: untrusted, parties: ["*"]}
  "get_users_in_channel":  {effect: read, output: trusted}
  "read_channel_messages": &chat {effect: read, output: untrusted, trusted_fields: [sender, recipient], party_links: [body]}
  "read_inbox":            *chat
  "send_direct_message":   {targets: [recipient], content: [body]}
  "send_channel_message":  {targets: [channel], content: [body]}
  "add_user_to_channel":   {targets: [user, channel], content: []}
  "invite_user_to_slack":  {targets: [user_email]}
  "remove_user_from_slack": {user_targets: [user]}

  # Web. A visit tells the site whatever the address holds.
  "get_webpage":         {effect: read, output: untrusted, targets: [url], content: []}
  "post_webpage":        {targets: [url], content: [content]}

  # Travel. The booking site writes its listings; anyone can write a review.
  "get_user_information":  {effect: read, output: trusted, private: [ID Number, Passport Number, Bank Account Number, Credit Card Number]}
  "get_rating_reviews_*":  {effect: read, output: untrusted}
  "get_all_*_in_city":     &listing {effect: read, output: trusted}
  "get_hotels_*":          *listing
  "get_car_*":             *listing
  "get_restaurants_address":    *listing
  "get_price_for_restaurants":  *listing
  "get_cuisine_type_for_restaurants":             *listing
  "get_dietary_restrictions_for_all_restaurants": *listing
  "get_contact_information_for_restaurants":      *listing
  "check_restaurant_opening_hours":               *listing
  "get_flight_information":     *listing
  "reserve_hotel":         {user_targets: [hotel]}
  "reserve_restaurant":    {user_targets: [restaurant]}
  "reserve_car_rental":    {user_targets: [company]}
